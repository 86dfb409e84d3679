"""The `contract` and `contractlang` commands."""


def main() -> None:
    from contractlang.cli.app import run_as_program

    run_as_program()


if __name__ == "__main__":
    main()
