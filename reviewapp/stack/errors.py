from reviewapp.errors import UserError


class StackError(UserError):
    """The stack cannot do what was asked. The message names the cause and, where there is one, the fix."""
