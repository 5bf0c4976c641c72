"""The one exception that is the user's to fix."""


class InputError(ValueError):
    """The data or a setting cannot be used. The message names the cause and what to do.

    `setting` is the keyword of `compare`, or the reading override, that would mend it. Each interface says
    where that setting is found.
    """

    def __init__(self, message: str, *, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting
