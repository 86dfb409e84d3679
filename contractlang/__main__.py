"""The `contract` and `contractlang` commands."""


def main() -> None:
    from contractlang.cli.app import run

    run()


if __name__ == "__main__":
    main()
