"""Each command names things that exist, whether or not it can be run here."""

import re
import tomllib
from importlib.util import find_spec

import click
import pytest

from tests.docs.pages import PAGES, SHELLS
from tests.support.needs import ROOT
from xlregress.cli.commands import cli

OTHER_PROGRAMS = {"uv", "uvx", "pip", "python", "pytest", "curl", "sh", ".", "start", "schtasks"}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def subcommands(command):
    if not isinstance(command, click.Group):
        return {}
    context = click.Context(command)
    return {name: command.get_command(context, name) for name in command.list_commands(context)}


def options_of(command):
    parameters = command.get_params(click.Context(command))
    names = (name for each in parameters for name in (*each.opts, *each.secondary_opts))
    return {name for name in names if name.startswith("--")}


def all_options(command=cli):
    return options_of(command).union(*map(all_options, subcommands(command).values()))


def unknown_to_xlregress(arguments):
    command, words = cli, list(arguments)
    while words and words[0] in subcommands(command):
        command = subcommands(command)[words.pop(0)]
    if subcommands(command):
        return [word for word in words if word not in {"...", *options_of(command)}]
    return [word for word in words if word.startswith("--") and word not in options_of(command)]


def missing_from_the_repository(command):
    words = [command.program, *command.arguments]
    for before, word in zip(["", *words], words, strict=False):
        if before == "-m":
            exists = find_spec(word)
        elif extra := re.fullmatch(r"\.\[(\w+)]", word):
            exists = extra[1] in PROJECT["optional-dependencies"]
        else:
            exists = not re.fullmatch(r"[\w.]+/[\w./-]+", word) or (ROOT / word).exists()
        if not exists:
            yield word


@each_page
def test_commands_name_what_exists(page):
    for command in page.commands:
        if command.name == "xlregress":
            assert unknown_to_xlregress(command.arguments) == [], str(command)
        elif command.name.startswith(("xlregress-", "uninstall-")):
            script = (ROOT / "installer" / "setup.nsi").read_text("utf-8")
            assert f"{command.name}.exe" in script
        else:
            assert command.program in OTHER_PROGRAMS or "/" in command.program, str(command)
            assert list(missing_from_the_repository(command)) == [], str(command)


@each_page
def test_options_in_sentences_exist(page):
    spans = (span for span in page.spans if span.startswith("--"))
    assert {name for span in spans for name in re.findall(r"--[\w-]+", span)} <= all_options()


@each_page
def test_no_block_escapes_the_tests(page):
    """A block is commands, Python, a file with a title, or `text` that is only shown."""
    known = {*SHELLS, "python", "text"}
    assert [each.text for each in page.blocks if not (each.title or each.language in known)] == []


def test_every_option_is_documented():
    named = {
        page.name: {name for span in page.spans for name in re.findall(r"--[\w-]+", span)}
        for page in PAGES
    }
    assert options_of(subcommands(cli)["fit"]) - named["docs/command-line.md"] == {"--help"}
    assert options_of(subcommands(cli)["run"]) - named["docs/jobs.md"] == {"--help"}
