/* Stored passwords:
 *
 *     argon2id$PASSES$MEMORY_KIB$SALT$WHOLE$SHORT
 *
 * Firestorm sends the MD5 of the whole password, but node-metaverse and Linden Lab's viewer that of
 * its first 16 characters. Both forms are stored, so either logs in. They share their salt, so that
 * a check is one computation whatever the password's length. libsodium's own string format has room
 * for only one.
 *
 * libsodium maps Argon2's memory for each call and unmaps it after, so none stays resident. */
#include "grid/password.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <md5.h>
#include <sodium.h>

#include "base/random.h"
#include "base/text.h"

enum {
    PASSES = 2,
    MEMORY_KIB = 19 * 1024,
    /* What a stored hash may ask for. */
    MAX_PASSES = 16,
    MAX_MEMORY_KIB = 256 * 1024,
    SALT_BYTES = crypto_pwhash_argon2id_SALTBYTES,
    KEY_BYTES = 24,
};

static const char SCHEME[] = "argon2id$";
static const char LOGIN_DIGEST_PREFIX[] = "$1$";

struct stored {
    unsigned long passes, memory_kib;
    unsigned char salt[SALT_BYTES];
    unsigned char whole[KEY_BYTES], shortened[KEY_BYTES];
};

static struct password_digest digest_of_prefix(const char *password, size_t size)
{
    struct password_digest digest;
    MD5_CTX context;
    MD5Init(&context);
    MD5Update(&context, (const uint8_t *)password, size);
    MD5Final(digest.md5, &context);
    return digest;
}

struct password_digest password_digest_of(const char *password)
{
    return digest_of_prefix(password, strlen(password));
}

/* Each of these reads one field and the `end` after it, and passes on a NULL. */

static const char *read_hex(const char *text, unsigned char *bytes, size_t size, char end)
{
    if (!text || strnlen(text, 2 * size) < 2 * size || text[2 * size] != end ||
        sodium_hex2bin(bytes, size, text, 2 * size, NULL, NULL, NULL) != 0)
        return NULL;
    return text + 2 * size + 1;
}

static const char *read_number(const char *text, unsigned long *number, unsigned long max, char end)
{
    if (!text)
        return NULL;
    char *rest;
    *number = strtoul(text, &rest, 10);
    return *rest == end && *number > 0 && *number <= max ? rest + 1 : NULL;
}

static const char *read_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

struct password_digest password_digest_from_login(const char *passwd)
{
    struct password_digest digest;
    if (read_hex(read_prefix(passwd, LOGIN_DIGEST_PREFIX), digest.md5, sizeof digest.md5, '\0'))
        return digest;
    return password_digest_of(passwd);
}

/* Characters that come with pasted text and look like what a keyboard gives, but hash differently.
 * UTF-8 sorts as its code points do. */
static const struct look_alike {
    const char *first, *last;
    const char *name;
} LOOK_ALIKES[] = {
    {"\u00a0", "\u00a0", "a no-break space"},
    {"\u00ad", "\u00ad", "a soft hyphen"},
    {"\u0300", "\u036f", "an accent stored apart from its letter"},
    {"\u2000", "\u200b", "a typographic space"},
    {"\u200e", "\u200f", "an invisible mark"},
    {"\u2028", "\u202f", "an invisible mark"},
    {"\ufeff", "\ufeff", "an invisible mark"},
};

static const char *find_look_alike(const char *text)
{
    for (; *text; text++) {
        for (size_t i = 0; i < sizeof LOOK_ALIKES / sizeof LOOK_ALIKES[0]; i++) {
            const struct look_alike *range = &LOOK_ALIKES[i];
            const size_t size = strlen(range->first);
            if (strncmp(text, range->first, size) >= 0 && strncmp(text, range->last, size) <= 0)
                return range->name;
        }
    }
    return NULL;
}

bool password_is_acceptable(const char *password, struct error *error)
{
    if (!*password)
        return error_set_kind(error, ERROR_REFUSED,
                              "the password is empty, and viewers insist on one");
    if (strlen(password) > PASSWORD_MAX_BYTES)
        return error_set_kind(error, ERROR_REFUSED,
                              "the password is too long for viewers; keep it to %d bytes",
                              PASSWORD_MAX_BYTES);
    if (!text_is_printable(password))
        return error_set_kind(error, ERROR_REFUSED,
                              "the password cannot be typed into a viewer; use UTF-8 text with no "
                              "tab, line break or other control character");
    const char *look_alike = find_look_alike(password);
    return !look_alike ||
           error_set_kind(error, ERROR_REFUSED,
                          "the password holds %s, which nobody would type at login; retype it "
                          "instead of pasting it",
                          look_alike);
}

static bool derive_key(const struct stored *stored, const struct password_digest *digest,
                       unsigned char *key, struct error *error)
{
    random_start();
    return crypto_pwhash(key, KEY_BYTES, (const char *)digest->md5, sizeof digest->md5,
                         stored->salt, stored->passes, stored->memory_kib * 1024,
                         crypto_pwhash_ALG_ARGON2ID13) == 0 ||
           error_no_memory(error);
}

static void format_stored(const struct stored *stored, struct password_hash *hash)
{
    char salt[2 * SALT_BYTES + 1], whole[2 * KEY_BYTES + 1], shortened[2 * KEY_BYTES + 1];
    snprintf(hash->text, sizeof hash->text, "%s%lu$%lu$%s$%s$%s", SCHEME, stored->passes,
             stored->memory_kib, sodium_bin2hex(salt, sizeof salt, stored->salt, SALT_BYTES),
             sodium_bin2hex(whole, sizeof whole, stored->whole, KEY_BYTES),
             sodium_bin2hex(shortened, sizeof shortened, stored->shortened, KEY_BYTES));
}

static bool parse_stored(const struct password_hash *hash, struct stored *stored)
{
    const char *text = read_prefix(hash->text, SCHEME);
    text = read_number(text, &stored->passes, MAX_PASSES, '$');
    text = read_number(text, &stored->memory_kib, MAX_MEMORY_KIB, '$');
    text = read_hex(text, stored->salt, SALT_BYTES, '$');
    text = read_hex(text, stored->whole, KEY_BYTES, '$');
    return read_hex(text, stored->shortened, KEY_BYTES, '\0') != NULL;
}

bool password_hash(const char *password, struct password_hash *hash, struct error *error)
{
    if (!password_is_acceptable(password, error))
        return false;
    struct stored stored = {.passes = PASSES, .memory_kib = MEMORY_KIB};
    random_bytes(stored.salt, sizeof stored.salt);
    const struct password_digest whole = password_digest_of(password);
    if (!derive_key(&stored, &whole, stored.whole, error))
        return false;

    const size_t short_size = text_prefix_size(password, PASSWORD_SHORT_FORM_CHARACTERS);
    if (password[short_size] == '\0') {
        /* Matches nothing, and does not give away that the password is short. */
        random_bytes(stored.shortened, sizeof stored.shortened);
    } else {
        const struct password_digest shortened = digest_of_prefix(password, short_size);
        if (!derive_key(&stored, &shortened, stored.shortened, error))
            return false;
    }
    format_stored(&stored, hash);
    return true;
}

bool password_check(const struct password_hash *hash, const struct password_digest *digest,
                    struct error *error)
{
    struct stored stored;
    const bool is_usable = hash && parse_stored(hash, &stored);
    if (!is_usable)
        stored = (struct stored){.passes = PASSES, .memory_kib = MEMORY_KIB};
    unsigned char key[KEY_BYTES];
    if (!derive_key(&stored, digest, key, error))
        return false;
    const bool is_whole = sodium_memcmp(key, stored.whole, KEY_BYTES) == 0;
    const bool is_shortened = sodium_memcmp(key, stored.shortened, KEY_BYTES) == 0;
    return (is_usable && (is_whole || is_shortened)) ||
           error_set_kind(error, ERROR_REFUSED, "the name or the password is wrong");
}
