"""Printing. What users and models wrote is shown as text, so it cannot steer the terminal or pose as our output."""

import json
import re
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from fast_memory.replies import Memory, Receipt, Result

# Control characters, line separators, halves of surrogate pairs, and the marks that reverse the order of text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print the reply as JSON.")


def one_line(text: str) -> str:
    """Spells out whatever a terminal would act on, a line break included."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def lines(text: str) -> str:
    """Like `one_line`, for text whose line breaks are wanted."""
    return "\n".join(one_line(line.expandtabs(4)) for line in re.split(r"\r?\n", text))


def print_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False)
    click.echo(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def note(text: str) -> None:
    """A remark for the person at the terminal. Standard output is kept for results."""
    click.secho(one_line(text), err=True, dim=True)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def memory_line(memory: "Memory") -> str:
    marks = [
        memory["subject"] and f"about {memory['subject']}",
        memory["status"] != "active" and memory["status"],
        memory["status"] == "flagged" and memory["flag_reason"],
        memory["pinned"] and "pinned",
        memory["sensitive"] and "sensitive",
        memory["expires_at"] and f"until {memory['expires_at']}",
    ]
    remarks = ", ".join(str(mark) for mark in marks if mark)
    fields = [memory["id"], memory["observed_at"][:10], memory["key"] or "-", memory["content"]]
    return one_line("  ".join(fields) + (f"  ({remarks})" if remarks else ""))


def result_line(result: "Result") -> str:
    line = result["outcome"] + (f" ({one_line(result['reason'])})" if result["reason"] else "")
    return f"{line}  {memory_line(result['memory'])}" if result["memory"] else line


def receipt_line(receipt: "Receipt") -> str:
    return (
        f"{counted(receipt['memories'], 'memory', 'memories')}, {counted(receipt['versions'], 'version')}, "
        f"{counted(receipt['messages'], 'message')} and {counted(receipt['summaries'], 'summary', 'summaries')}"
    )
