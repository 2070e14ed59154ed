/* Randomness from libsodium, which reads the kernel's generator. */
#include "base/random.h"

#include <pthread.h>
#include <stdlib.h>

#include <sodium.h>

static void start_sodium(void)
{
    /* Without a generator no secret could be kept, and no caller could do anything about it. */
    if (sodium_init() < 0)
        abort();
}

void random_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_sodium);
}

void random_bytes(void *bytes, size_t size)
{
    random_start();
    randombytes_buf(bytes, size);
}

uint32_t random_below(uint32_t bound)
{
    random_start();
    return randombytes_uniform(bound);
}

lludp_uuid random_uuid(void)
{
    lludp_uuid id;
    random_bytes(id.bytes, sizeof id.bytes);
    id.bytes[6] = (uint8_t)((id.bytes[6] & 0x0f) | 0x40); /* version */
    id.bytes[8] = (uint8_t)((id.bytes[8] & 0x3f) | 0x80); /* variant */
    return id;
}

void random_token(char *text, size_t size)
{
    /* 32 characters divide 256 evenly, so none is favoured. */
    static const char ALPHABET[] = "abcdefghijkmnpqrstuvwxyz23456789";
    random_bytes(text, size - 1);
    for (size_t i = 0; i + 1 < size; i++)
        text[i] = ALPHABET[(unsigned char)text[i] % (sizeof ALPHABET - 1)];
    text[size - 1] = '\0';
}
