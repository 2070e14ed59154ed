/* Passwords. Viewers send the MD5 of what was typed, so that is what Argon2id is run over.
 *
 * Both hashing and checking take tens of milliseconds and 19 MiB: use GRID_HASHING. */
#pragma once

#include "base/error.h"

enum {
    PASSWORD_MAX_BYTES = 255,
    /* Some clients send only this many characters of a longer password. */
    PASSWORD_SHORT_FORM_CHARACTERS = 16,
    PASSWORD_HASH_SIZE = 192,
};

/* As good as the password: never log or store it. */
struct password_digest {
    unsigned char md5[16];
};

/* What is stored. */
struct password_hash {
    char text[PASSWORD_HASH_SIZE];
};

struct password_digest password_digest_of(const char *password);

/* From the `passwd` of a login: "$1$" and 32 hex digits, or else the password in the clear. */
struct password_digest password_digest_from_login(const char *passwd);

/* Whether it can be typed into a viewer. */
bool password_is_acceptable(const char *password, struct error *error);

bool password_hash(const char *password, struct password_hash *hash, struct error *error);

/* A mismatch is ERROR_REFUSED. With `hash` NULL it does the same work and reports a mismatch. */
bool password_check(const struct password_hash *hash, const struct password_digest *digest,
                    struct error *error);
