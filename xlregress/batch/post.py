"""Sends a batch's drafts, each at most once to each recipient."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from email import message_from_bytes, policy
from email.headerregistry import Address
from email.message import EmailMessage
from itertools import chain
from pathlib import Path

from xlregress.batch.outcome import Letter, Mailing
from xlregress.batch.state import Fate, State
from xlregress.deliver.mail import (
    FateUnknownError,
    NoServiceError,
    NotSentError,
    PartlySentError,
    send,
)
from xlregress.deliver.stamp import read_untouched
from xlregress.render.email.addresses import check_addresses

# A server that is down would cost a timeout for every message, and a wrong password a lockout.
_MOST_OUTAGES_IN_A_ROW = 3
_UNKNOWN = (
    "An earlier run never learnt whether this email went, so it is not sent again. "
    "Ask a recipient, and send the draft yourself if it did not arrive."
)


# Opens the state that records the mail of the drafts in a folder.
StateOpener = Callable[[Path], AbstractContextManager[State]]


class Post:
    def __init__(self, ledger: StateOpener, *, sending: bool, dry_run: bool, hold: bool) -> None:
        self._ledger, self._sending, self._dry_run, self._hold = ledger, sending, dry_run, hold
        self._outages: list[str] = []
        self._unanswered: list[tuple[Path, Sequence[str], tuple[str, ...]]] = []

    def handle(self, letters: Sequence[Letter], folder: Path) -> tuple[Mailing, ...]:
        if not letters:
            return ()
        with self._ledger(folder) as state:
            each = (self._handle(state, letter, folder / letter.draft) for letter in letters)
            return tuple(chain.from_iterable(each))

    def mark_reported(self) -> None:
        """Once an index has shown them, mail of unknown fate no longer fails each later run."""
        for folder, keys, recipients in self._unanswered:
            with self._ledger(folder) as state:
                state.set_fate(keys, recipients, "unknown")

    def _handle(self, state: State, letter: Letter, draft: Path) -> Iterator[Mailing]:
        addresses = {address.addr_spec: address for address in check_addresses(letter.to)}
        fates = {to: state.fate(letter.keys, to) for to in addresses}

        def having(fate: Fate | None) -> tuple[str, ...]:
            return tuple(to for to in addresses if fates[to] == fate)

        if sent := having("sent"):
            yield Mailing(draft, sent, "sent before")
        if unknown := having("sending") + having("unknown"):
            self._unanswered.append((draft.parent, letter.keys, unknown))
            yield Mailing(draft, unknown, "unknown", _UNKNOWN, bool(having("sending")))
        if not (due := having(None)):
            return
        if self._hold and letter.warned:
            yield Mailing(draft, due, "held", "The report card warns. Read the report first.")
        elif not self._sending:
            yield Mailing(draft, due, "draft")
        elif self._dry_run:
            yield Mailing(draft, due, "would send")
        else:
            yield from self._send(state, letter.keys, draft, {to: addresses[to] for to in due})

    def _send(
        self, state: State, keys: Sequence[str], draft: Path, addresses: dict[str, Address]
    ) -> Iterator[Mailing]:
        due, untouched = tuple(addresses), read_untouched(draft)
        if untouched is None or len(self._outages) >= _MOST_OUTAGES_IN_A_ROW:
            cause = self._outages[-1] if untouched else "The draft changed before it was sent."
            yield Mailing(draft, due, "failed", cause, is_problem=True)
            return
        message = message_from_bytes(untouched[1], policy=policy.SMTP.clone(cte_type="7bit"))
        del message["X-Xlregress"], message["To"]
        message["To"] = list(addresses.values())
        state.set_fate(keys, due, "sending")
        try:
            refused, cause = self._try(message, due)
        except FateUnknownError as error:
            self._unanswered.append((draft.parent, keys, due))
            yield Mailing(draft, due, "unknown", str(error), is_problem=True)
            return
        sent = tuple(to for to in due if to not in refused)
        state.set_fate(keys, sent, "sent")
        state.set_fate(keys, refused, None)
        if sent:
            yield Mailing(draft, sent, "sent")
        if refused:
            yield Mailing(draft, refused, "failed", cause, is_problem=True)

    def _try(self, message: EmailMessage, due: tuple[str, ...]) -> tuple[tuple[str, ...], str]:
        """Returns those who certainly did not get the message, and why."""
        outages, self._outages = self._outages, []
        try:
            send(message)
        except NoServiceError as error:
            self._outages = [*outages, str(error)]
            return due, str(error)
        except NotSentError as error:
            return due, str(error)
        except PartlySentError as error:
            return tuple(error.refused), str(error)
        return (), ""
