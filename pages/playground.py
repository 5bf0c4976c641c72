"""Playground: draw points, and watch the boundaries follow."""

from clflab.app.lessons import point_editor, wall


def render() -> None:
    wall.page("playground", "Playground")
    point_editor.render()


if __name__ == "__main__":  # a cold server runs this file itself on a deep link
    from clflab.app.shell import main

    main()
