"""The list of the messages that the skerry server chooses not to serve, for its own use."""

from schema import Schema

HEADER_START = """\
/* Generated from protocol/, which gives the reason for each. */
#pragma once

#include <lludp/messages.h>

/* The elements of an array. */
#define UNSERVED_MESSAGES"""


def header(schema: Schema) -> str:
    lines = [f"    {message.constant}," for message in schema.messages if message.unserved]
    return " \\\n".join([HEADER_START, *lines]) + "\n"
