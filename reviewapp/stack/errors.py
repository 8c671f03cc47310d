class StackError(Exception):
    """The stack cannot do what was asked. The message names the cause and, where there is one, the fix."""
