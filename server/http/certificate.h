/* A certificate chain with its private key. Each TLS connection keeps the one that it began with,
 * so a renewed one can be put in place while they last. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct MHD_Connection;
struct certificate;

/* Reads two PEM files, which may be one. It blocks. What viewers would dislike is logged: a date
 * out of range, no key identifier, or a `host` that it is not for. That may be empty. */
struct certificate *certificate_load(const char *chain_path, const char *key_path, const char *host,
                                     struct error *error);

int64_t certificate_expiry_unix_s(const struct certificate *certificate);

/* Before the handshake. If true, the connection must release it when it closes. */
bool certificate_present(struct certificate *certificate, struct MHD_Connection *connection);

/* Both are for any thread, and take NULL. Loading and each sharing need one release. */
struct certificate *certificate_share(struct certificate *certificate);
void certificate_release(struct certificate *certificate);
