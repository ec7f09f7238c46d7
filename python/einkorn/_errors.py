"""The exceptions, and which of them each status of the library becomes."""

from __future__ import annotations


class Error(RuntimeError):
    """The base of Einkorn's exceptions. `status` is the library's name for it, such as "EK_ERROR_STATE"."""

    status: str | None = None


class ArgumentError(Error, TypeError, ValueError):
    """An argument has the wrong type, rank or device, or is read-only where a kernel writes. Nothing has run."""


class BoundsError(Error, IndexError, OverflowError, ValueError):
    """A range would take a kernel past the end of an array, or a number does not fit its C type. Nothing has run."""


class CompileError(Error):
    """The C compiler refused the source, or a kernel holds something that a GPU cannot run."""


class KernelError(Error):
    """An item called ek_report_error. The other items have run."""


class DeviceError(Error):
    """A back end cannot start, or queued work has faulted."""


class OutOfMemoryError(Error, MemoryError):
    """A memory space is full."""


class CompileWarning(UserWarning):
    """What the C compiler said of source that it accepted."""


_CLASSES: dict[str, type[Error]] = {
    "EK_ERROR_ARGUMENT": ArgumentError,
    "EK_ERROR_SPACE": ArgumentError,
    "EK_ERROR_BOUNDS": BoundsError,
    "EK_ERROR_COMPILE": CompileError,
    "EK_ERROR_KERNEL": KernelError,
    "EK_ERROR_DEVICE": DeviceError,
    "EK_ERROR_UNAVAILABLE": DeviceError,
    "EK_ERROR_MEMORY": OutOfMemoryError,
}

_AFTER_FORK = (
    "A GPU that the parent has used does not survive a fork. "
    "Start workers with multiprocessing.get_context('spawn'), or fork before the first launch or array."
)


def error_for(status: str, message: str) -> Error:
    """The exception for a failure of the library."""
    if status == "EK_ERROR_STATE" and "in the child of a fork" in message:
        message = f"{message.partition('. ')[0]}. {_AFTER_FORK}"
    error = _CLASSES.get(status, Error)(message)
    error.status = status
    return error
