"""The descriptor tables that lib/wire/layout.h and lib/wire/schema.h declare."""

from schema import Block, Field, Message, Schema

TABLES_START = """\
/* Generated from protocol/. */
#include "wire/layout.h"

#include <lludp/messages.h>
"""


def symbol(prefix: str, word: str) -> str:
    return f"{prefix}_{word.upper().replace('-', '_')}"


def initialiser(**members: str | int) -> str:
    """Members that are zero, false or empty are left out."""
    parts = [f".{name} = {'true' if value is True else value}"
             for name, value in members.items() if value]
    return f"    {{{', '.join(parts)}}},"


def field_row(field: Field, struct: str) -> str:
    return initialiser(
        name=f'"{field.name}"',
        offset=f"offsetof({struct}, {field.member})",
        type=symbol("FIELD", field.type),
        identity=field.identity and symbol("IDENTITY", field.identity),
        text_limit=field.cut,
        queue_only=field.queue_only,
        first_only=field.first_only,
        as_integer=field.as_integer,
    )


def fields_array(message: Message, block: Block) -> str:
    return f"{message.stem}_{block.member}_fields"


def block_row(block: Block, message: Message) -> str:
    names = [other.name for other in message.blocks]
    return initialiser(
        name=f'"{block.name}"',
        fields=fields_array(message, block),
        field_count=len(block.fields),
        kind=symbol("BLOCK", block.kind),
        count=block.count,
        entry_size=f"sizeof({message.struct_of(block)})",
        offset=block.kind != "single" and f"offsetof({message.struct}, {block.member})",
        count_offset=block.kind == "list" and f"offsetof({message.struct}, {block.member}_count)",
        leader=block.leader and f"&{message.stem}_blocks[{names.index(block.leader)}]",
        splits=block.splits,
        padded=block.padded,
        lenient=block.lenient,
        queue_only=block.queue_only,
        names_sender=any(field.identity for field in block.fields),
    )


def layout_lines(message: Message) -> list[str]:
    lines = [f'_Static_assert(sizeof({message.struct}) <= sizeof(union message_room), "");']
    for block in message.blocks:
        lines.append(f"static const struct message_field {fields_array(message, block)}[] = {{")
        lines += [field_row(field, message.struct_of(block)) for field in block.fields]
        lines.append("};")
    if message.blocks:
        lines.append(f"static const struct message_block {message.stem}_blocks[] = {{")
        lines += [block_row(block, message) for block in message.blocks]
        lines += ["};", ""]
    return lines


def type_row(message: Message, index: int) -> str:
    return initialiser(
        name=f'"{message.name}"',
        number=message.constant,
        index=index,
        inbound=message.inbound,
        transport=symbol("TRANSPORT", message.transport or "none"),
        category=symbol("LLUDP_CATEGORY", message.category or "task"),
        reliable=message.reliable,
        zero_coded=message.zero_coded,
        size=f"sizeof({message.struct})",
        blocks=bool(message.blocks) and f"{message.stem}_blocks",
        block_count=len(message.blocks),
    )


def switch_function(signature: str, cases: list[str], otherwise: str) -> list[str]:
    """Numbers fall into a few dense runs, for which compilers make jump tables."""
    return ["", signature, "{", "    switch (number) {", *cases,
            f"    default: return {otherwise};", "    }", "}"]


def source(schema: Schema) -> str:
    lines = [TABLES_START]
    for message in schema.messages:
        lines += layout_lines(message)
    lines.append("const struct message_type message_types[MESSAGE_TYPE_COUNT] = {")
    lines += [type_row(message, index) for index, message in enumerate(schema.messages)]
    lines.append("};")
    lines += switch_function(
        "const struct message_type *message_type_find(lludp_message_number number)",
        [f"    case {message.constant}: return &message_types[{index}];"
         for index, message in enumerate(schema.messages)],
        "NULL")
    lines += switch_function(
        "bool message_is_trusted(lludp_message_number number)",
        [f"    case 0x{number:02X}U:" for number in sorted(schema.trusted)]
        + ["        return true;"],
        "false")
    return "\n".join(lines) + "\n"


def counts(schema: Schema) -> str:
    return f"""\
/* Generated from protocol/. */
#pragma once

enum {{
    MESSAGE_TYPE_COUNT = {len(schema.messages)},
    MESSAGE_BLOCKS_MAX = {max(len(message.blocks) for message in schema.messages)},
}};
"""
