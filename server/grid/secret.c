#include "grid/secret.h"

#include <sodium.h>
#include <string.h>

#include "base/random.h"

struct secret secret_draw(void)
{
    struct secret secret;
    random_token(secret.text, sizeof secret.text);
    return secret;
}

struct secret_hash secret_hash(const char *purpose, const char *text)
{
    random_start();
    struct secret_hash hash;
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof hash.bytes);
    crypto_generichash_update(&state, (const unsigned char *)purpose, strlen(purpose) + 1);
    crypto_generichash_update(&state, (const unsigned char *)text, strlen(text));
    crypto_generichash_final(&state, hash.bytes, sizeof hash.bytes);
    return hash;
}
