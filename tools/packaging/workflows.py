"""Lints the GitHub Actions workflows."""

from tools.packaging import project
from tools.packaging.programs import run_program


def main() -> None:
    run_program("actionlint", *sorted(project.CHECKOUT.glob(".github/workflows/*.yml")))


if __name__ == "__main__":
    project.run_task(main)
