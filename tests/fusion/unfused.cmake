# The tests for every back end that do not also run with EINKORN_FUSE=all. A suffix such as .cuda names one back end.
set(unfused
    test_out_of_memory # repeats a call that failed, but a held launch fails in a later call
    test_soak # allows the heap to grow by less than a fused queue may remember of its launches
    test_chains # compares with an unfused run, and has its own runs with the setting
    test_specialise.cuda # counts compilations straight after a launch
    test_advice.py test_bytes.py test_profile.py # expect a row of the profile for each kernel
    test_linalg_scipy.py test_fft_numpy.py # wait after each call, and their C twins run fused
    bench_fusion.sh bench_ordinary.sh bench_workloads.sh # the benchmarks choose for themselves what to fuse
)
