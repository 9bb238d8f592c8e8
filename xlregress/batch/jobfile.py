"""Job files: a Job as TOML. Every later release must still read version 1."""

import tomllib
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, inspect

from xlregress.batch.job import Job, Mail, Output
from xlregress.errors import UsageError, suggestion
from xlregress.limits import MOST_JOB_FILE_BYTES
from xlregress.spec import Branding, Spec

VERSION = 1

_HEADING = "# Run this with: xlregress run THIS_FILE.toml\n\n"
_BACKSLASHES = r"Put Windows paths in single quotes, as in 'C:\Reports'."
_SECRETS = "Mail settings and secrets come from the environment, never from a job file."
_ADVICE = {
    "send": "A job sends mail only when the command that runs it says to send.",
    **dict.fromkeys(("password", "token", "secret", "host", "smtp", "from"), _SECRETS),
}


class _JobFile(Struct, kw_only=True):
    version: int = VERSION
    inputs: tuple[str, ...]
    model: tuple[Spec, ...] = ()
    output: Output = Output()
    branding: Branding = Branding()
    mail: Mail = Mail()


def read_job(path: Path) -> Job:
    try:
        file = _checked(_parsed(path))
    except UsageError as error:
        raise UsageError(f"{path}: ", *error.message) from None
    return Job(
        file.inputs,
        file.model,
        file.output,
        file.branding,
        file.mail,
        base=path.absolute().parent,
        name=path.stem,
    )


def job_text(
    models: Sequence[Spec],
    inputs: Sequence[str | Path],
    branding: Branding | None = None,
    mail: Mail | None = None,
) -> str:
    """The text of a job file. Relative paths in it will start from wherever it is saved."""
    import tomli_w

    keys = {"version": VERSION, "inputs": [Path(path).as_posix() for path in inputs]}
    plain = msgspec.to_builtins
    tables = [("[[model]]", _without_blanks(plain(spec))) for spec in models]
    text = _HEADING + tomli_w.dumps(keys)
    # One at a time, because the library would squeeze a short model into an inline table.
    for heading, table in tables:
        text += "\n" + tomli_w.dumps({"model": table}).replace("[model]", heading, 1)
    rest = {"branding": plain(branding), "mail": plain(mail)}
    return f"{text}\n{tomli_w.dumps({key: it for key, it in rest.items() if it})}".strip() + "\n"


def _without_blanks(model: dict[str, Any]) -> dict[str, Any]:
    """TOML has no null; an empty text is just as blank."""
    for case in model.get("predict", ()):
        if isinstance(case, dict):
            case.update({name: "" for name, value in case.items() if value is None})
    return model


def _parsed(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MOST_JOB_FILE_BYTES:
            raise UsageError("This is too large to be a job file.")
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"The job file cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError("This is not UTF-8 text. Save the job file as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = _BACKSLASHES if "\\" in text else "Text needs quotes, and lists need [brackets]."
        raise UsageError(f"This is not valid TOML: {error}. {advice}") from None


def _checked(keys: dict[str, Any]) -> _JobFile:
    version = keys.get("version", VERSION)
    if isinstance(version, int) and version > VERSION:
        raise UsageError(
            f"The job is in format {version}, and this xlregress reads format {VERSION}. "
            "Upgrade xlregress."
        )
    try:
        file = msgspec.convert(_tidied(keys, inspect.type_info(_JobFile), ""), _JobFile)
    except msgspec.ValidationError as error:
        raise UsageError(f"{error}.".replace("$.", "").replace("Object", "A table is")) from None
    if not file.inputs or not file.output.formats:
        raise UsageError('"inputs" and "formats" each need at least one entry.')
    paths = (*file.inputs, *file.mail.workbooks, file.output.folder or "")
    if garbled := next((path for path in paths if set(path) & set("\b\t\n\f\r\0")), None):
        raise UsageError(f"A backslash garbled the path {garbled!r}. {_BACKSLASHES}")
    return file


def _tidied(value: object, kind: inspect.Type, place: str) -> object:
    """Name any unknown key, and let one item stand for a list of one."""
    if isinstance(kind, inspect.VarTupleType):
        items = value if isinstance(value, list) else [value]
        return [_tidied(item, kind.item_type, place) for item in items]
    if not isinstance(value, dict):
        # TOML reads 2027 and 2027-01-31 as a number and a date, where we want a name or level.
        kinds = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
        is_name = type(value) is int and isinstance(kinds[0], inspect.StrType)
        return str(value) if is_name or isinstance(value, date) else value
    if not isinstance(kind, inspect.StructType):
        each = kind.value_type if isinstance(kind, inspect.DictType) else inspect.AnyType()
        return {key: _tidied(item, each, place) for key, item in value.items()}
    fields = {field.name: field.type for field in kind.fields}
    for key in value:
        if key not in fields:
            where = f"in [{place}]" if place else "at the top of the file"
            advice = _ADVICE.get(key) or suggestion(key, fields, "keys", most=30)
            raise UsageError(f'There is no key "{key}" {where}. {advice}')
    return {key: _tidied(item, fields[key], key) for key, item in value.items()}
