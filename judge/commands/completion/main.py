"""The options of `judge completion`, and the function that runs it."""

from argparse import Namespace

from judge.cli.parser import CommandParser
from judge.model.verdict import ExitStatus
from judge.output import console

_DESCRIPTION = """\
Print a script that makes the Tab key complete commands, options, files,
solutions and cases. The script asks the judge each time, so it stays right
after an upgrade."""
_EXAMPLES = """\
add one line to your shell's start-up file:
  eval "$(judge completion bash)"    in ~/.bashrc
  eval "$(judge completion zsh)"     in ~/.zshrc
  judge completion fish | source     in ~/.config/fish/config.fish"""
# zsh's completion system is off until something starts it.
_START_ZSH_COMPLETION = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }"


def build_parser() -> CommandParser:
    parser = CommandParser("completion", "SHELL", _DESCRIPTION, _EXAMPLES)
    shells = ("bash", "zsh", "fish")
    parser.add_argument("shell", choices=shells, metavar="SHELL", help=", ".join(shells))
    return parser


def parse(arguments: list[str]) -> Namespace:
    parser = build_parser()
    if not arguments:
        parser.error("name your shell: `judge completion bash`, or zsh, or fish")
    return parser.parse_args(arguments)


def run(options: Namespace) -> ExitStatus:
    from argcomplete import shellcode

    # Without its defaults, bash does not offer file names for an option such as --time-limit.
    script = shellcode(["judge"], use_defaults=False, shell=options.shell)
    if options.shell == "zsh":
        # zsh recognizes a saved script by its first line, `#compdef judge`.
        script = script.replace("\n", f"\n{_START_ZSH_COMPLETION}\n", 1)
    console.write(script)
    return ExitStatus.OK
