"""How a reader says what is wrong with a file. `folder.py` adds the file's name."""


class FileProblem(Exception):
    def __init__(self, cause: str, where: str | None = None) -> None:
        super().__init__(f"{where}: {cause}" if where else cause)
