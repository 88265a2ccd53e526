class Error(Exception):
    """Anything that goes wrong in Assay."""


class GraphError(Error):
    """The graph breaks a rule: an ERROR_IF of TOSA, or its like in another format."""


class UnpredictableError(Error):
    """A REQUIRE or a level check failed, so the specification defines no result."""


class UnsupportedError(Error):
    """The graph may be valid, but it needs an operator or a feature that Assay lacks."""


class FileError(Error):
    """A file is missing, damaged or of a foreign format, or cannot be written."""


class InputError(Error, ValueError):
    """An argument or an input array does not fit the model."""


class LimitError(Error):
    """The work exceeds one of the adjustable limits."""
