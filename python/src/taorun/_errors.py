"""The exceptions, which are the same for the command and for a server."""


class TaorunError(RuntimeError):
    """The base of every error. Its text is taorun's own message."""


class InputError(TaorunError, ValueError):
    """A key or an argument is invalid, an input does not exist, or a policy refused the job."""


class UnsupportedError(InputError):
    """The call or the argument cannot be honoured here. The message says what to use instead."""


class CredentialError(TaorunError):
    """The token, or the credentials for the cluster or the store, are missing or were rejected."""


class PlatformError(TaorunError):
    """The cluster, the store or the server refused the request, or could not be reached."""


class NotFoundError(TaorunError):
    """There is no such job."""


class WaitTimeoutError(TaorunError):
    """The job had not ended when the time ran out. It keeps running."""


class JobFailedError(TaorunError):
    """The job did not complete. Only ``wait(check=True)`` raises this."""
