set(unfused
)
