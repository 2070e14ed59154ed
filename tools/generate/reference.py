"""The message reference, in Markdown."""

from itertools import groupby

from schema import Block, Message, Schema

PAGE_START = """\
# Message reference

Generated from `protocol/`, whose README explains the types. The structs and functions are in
`<lludp/messages.h>`.
"""

UNSERVED_START = """\
## What the server does not serve

The skerry server serves every message that is accepted from viewers but these, which it
acknowledges and drops. Another host of the library can still subscribe to them.

| message | reason |
| --- | --- |"""

ROUTES = {
    "udp": "over UDP",
    "queue": "by the event queue",
    "queue-else-udp": "by the event queue, or over UDP if the host has none",
}


def summary_lines(message: Message) -> list[str]:
    lines = [f"- {message.frequency.capitalize()} {message.ordinal}: "
             f"`{message.constant}`, `{message.struct}`."]
    if message.has_handler:
        lines.append(f"- From the viewer: `lludp_on_{message.stem}()`.")
    elif message.inbound:
        lines.append("- From the viewer: the circuit consumes it.")
    if message.unserved:
        lines.append(f"- The skerry server does not serve it. {message.unserved}")
    if message.transport:
        lines.append(f"- To the viewer, {ROUTES[message.transport]}: "
                     f"`lludp_send_{message.stem}()`.")
    if message.category:
        lines.append(f"- Category {message.category}, "
                     f"{'reliable' if message.reliable else 'unreliable'}"
                     f"{', zero-coded' if message.zero_coded else ''}.")
    return lines + ([f"- {message.note}"] if message.note else [])


def block_rows(block: Block) -> list[str]:
    rows = []
    path = {"single": "", "array": f"{block.member}[{block.count}].", "list": f"{block.member}[]."}
    if block.kind == "list":
        rows.append(f"| {block.name} | `{block.member}_count` | | {'; '.join(block.remarks)} |")
    for field in block.fields:
        rows.append(f"| {block.name}.{field.name} | `{path[block.kind]}{field.member}` "
                    f"| {field.type} | {'; '.join(field.remarks)} |")
    return rows


def unserved_lines(schema: Schema) -> list[str]:
    rows = [f"| [{message.name}](#{message.name.lower()}) | {message.unserved} |"
            for message in schema.messages if message.unserved]
    return [UNSERVED_START, *rows, ""]


def page(schema: Schema) -> str:
    lines = [PAGE_START, *unserved_lines(schema)]
    for subject, messages in groupby(schema.messages, lambda message: message.subject):
        lines += [f"## {subject.capitalize()}", ""]
        for message in messages:
            lines += [f"### {message.name}", "", *summary_lines(message), ""]
            if message.blocks:
                lines += ["| field | member | type | notes |", "| --- | --- | --- | --- |"]
                lines += [row for block in message.blocks for row in block_rows(block)] + [""]
    return "\n".join(lines)
