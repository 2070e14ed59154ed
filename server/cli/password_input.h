/* A password on standard input. It is never among the arguments, which other users can read. */
#pragma once

#include "grid/password.h"

#define PASSWORD_INPUT_OPTION                                                                      \
    {                                                                                              \
        "password-stdin", NULL, "read the password from standard input (required)"                 \
    }
#define PASSWORD_INPUT_MISSING "pass --password-stdin, then type or pipe in the password"

/* Reads the first line, which a terminal does not show. */
bool password_input_hash(struct password_hash *hash, struct error *error);
