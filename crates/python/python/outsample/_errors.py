"""The package's exceptions, and its one warning."""


class Error(ValueError):
    """Any failure of outsample's. The message names the cause and a remedy."""


class OptionError(Error):
    """A keyword's value is out of range, or two keywords clash."""


class DataError(Error):
    """The table cannot be used as it is."""


class ModelError(Error):
    """A model could not be fitted, applied, saved or loaded."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class ClusterError(Error):
    """A cluster's machines run different versions of outsample, or a message between them was damaged."""


class InternalError(Error):
    """A fault in outsample itself."""


class Note(UserWarning):
    """Something to know about a forecast, such as a level that the model never saw."""
