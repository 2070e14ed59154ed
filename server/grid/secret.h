/* A token that proves something by being known, and the hash under which it is stored. */
#pragma once

enum { SECRET_SIZE = 33, SECRET_HASH_BYTES = 32 };

/* 160 bits, safe in a URL and in a cookie. */
struct secret {
    char text[SECRET_SIZE];
};

struct secret_hash {
    unsigned char bytes[SECRET_HASH_BYTES];
};

struct secret secret_draw(void);

/* Hashes for different purposes tell nothing of each other. */
struct secret_hash secret_hash(const char *purpose, const char *text);
