import json
import tempfile

from click.testing import CliRunner

from xlregress.cli.commands import cli


def invoke(*arguments):
    """Run the command line in this process. An unexpected exception fails the test."""
    return CliRunner().invoke(cli, [str(each) for each in arguments], catch_exceptions=False)


def fit_json(path, *arguments):
    """What `xlregress fit --json` prints; the files go to a folder that is then removed."""
    with tempfile.TemporaryDirectory() as folder:
        outcome = invoke("fit", path, *arguments, "--out", folder, "--json")
    assert outcome.exit_code == 0, outcome.stderr
    return json.loads(outcome.stdout)
