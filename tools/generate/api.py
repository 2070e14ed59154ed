"""The public header <lludp/messages.h>, and the functions that it declares."""

import textwrap

from schema import C_TYPES, Block, Field, Message, Schema

HEADER_START = """\
/* Every message as a struct, with a handler for those that viewers send and a sender for those that
 * they receive. Generated from protocol/.
 *
 * A block that occurs once is flattened into its message; a list is a pointer and a count. Received
 * text is well-formed UTF-8 and never NULL. Numbers are as the viewer sent them, so a float may be
 * NaN. Sent text may be NULL, and is cut to fit its field. Addresses are in host byte order. */
#ifndef LLUDP_MESSAGES_H
#define LLUDP_MESSAGES_H

#include <lludp/codec.h>
#include <lludp/types.h>

LLUDP_BEGIN_API

typedef struct lludp_region lludp_region;
typedef struct lludp_client lludp_client;

/* What each lludp_send_...() calls. LLUDP_INVALID for a message that is not sent to viewers. */
lludp_status lludp_client_send(lludp_client *client, lludp_message_number number,
    const void *message, size_t message_size);

/* Members are in wire order. NOLINTBEGIN(clang-analyzer-optin.performance.Padding) */
"""

HEADER_END = """
/* NOLINTEND(clang-analyzer-optin.performance.Padding) */

LLUDP_END_API

#endif
"""


def member_line(declaration: str, remarks: list[str]) -> str:
    return f"    {declaration};" + (f" /* {'; '.join(remarks)} */" if remarks else "")


def field_line(field: Field) -> str:
    before, after = C_TYPES[field.type]
    return member_line(before + field.member + after, field.remarks)


def member_lines(message: Message, block: Block) -> list[str]:
    entry = message.struct_of(block)
    if block.kind == "single":
        return [field_line(field) for field in block.fields]
    if block.kind == "array":
        return [member_line(f"{entry} {block.member}[{block.count}]", [])]
    return [member_line(f"const {entry} *{block.member}", []),
            member_line(f"size_t {block.member}_count", block.remarks)]


def struct_lines(name: str, members: list[str]) -> list[str]:
    return [f"typedef struct {name} {{", *members, f"}} {name};", ""]


def subscriber_signature(message: Message) -> str:
    return (f"void lludp_on_{message.stem}(lludp_region *region,\n"
            f"    void (*handler)(lludp_client *, const {message.struct} *, void *context),\n"
            f"    void *context)")


def sender(message: Message) -> str:
    return f"""\
static inline lludp_status lludp_send_{message.stem}(lludp_client *client,
    const {message.struct} *message)
{{
    return lludp_client_send(client, {message.constant}, message, sizeof *message);
}}"""


def declarations(message: Message) -> list[str]:
    comment = textwrap.wrap(f"{message.name}. {message.note}", 94)
    lines = ["", "/* " + "\n * ".join(comment) + " */",
             f"#define {message.constant} 0x{message.number:02X}U", ""]
    for block in message.blocks:
        if block.kind != "single":
            members = [field_line(field) for field in block.fields]
            lines += struct_lines(message.struct_of(block), members)
    members = [line for block in message.blocks for line in member_lines(message, block)]
    members = members or [member_line("char unused", ["no body"])]
    lines += struct_lines(message.struct, [*members, "    /* May grow. */"])
    if message.has_handler:
        lines.append(subscriber_signature(message) + ";")
    if message.transport:
        lines.append(sender(message))
    return lines


def header(schema: Schema) -> str:
    lines = [line for message in schema.messages for line in declarations(message)]
    return HEADER_START + "\n".join(lines) + "\n" + HEADER_END


def subscriber(message: Message) -> str:
    return f"""
static void call_{message.stem}(any_handler handler, lludp_client *client, const void *message,
    void *context)
{{
    ((void (*)(lludp_client *, const {message.struct} *, void *))handler)(client, message, context);
}}

{subscriber_signature(message)}
{{
    region_subscribe(region, {message.constant}, call_{message.stem},
        (any_handler)handler, context);
}}
"""


def bindings(schema: Schema) -> str:
    parts = ['/* Generated from protocol/. */\n#include "client/binding.h"\n']
    parts += [subscriber(message) for message in schema.messages if message.has_handler]
    return "".join(parts)
