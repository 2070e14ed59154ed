/* GnuTLS's credentials, with a count of users, and errors that say which file is at fault. */
#include "http/certificate.h"

#include <errno.h>
#include <gnutls/gnutls.h>
#include <gnutls/x509.h>
#include <microhttpd.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"

enum { MAX_FILE_BYTES = 256 << 10, MAX_KEY_ID_BYTES = 128 };

struct certificate {
    _Atomic unsigned users;
    gnutls_certificate_credentials_t credentials;
    int64_t expiry_unix_s;
};

/* What is held while loading. */
struct parts {
    gnutls_datum_t chain_text, key_text;
    gnutls_x509_crt_t *chain;
    unsigned chain_length;
    gnutls_x509_privkey_t key;
};

static bool read_file(const char *path, const char *setting, gnutls_datum_t *text,
                      struct error *error)
{
    text->data = malloc(MAX_FILE_BYTES);
    FILE *file = text->data ? fopen(path, "re") : NULL;
    if (file)
        text->size = (unsigned)fread(text->data, 1, MAX_FILE_BYTES, file);
    const bool is_read = file && !ferror(file);
    const int number = errno;
    if (file)
        fclose(file);
    if (!is_read)
        return error_set(error, "cannot read %s: %s; check %s%s", path, strerror(number), setting,
                         number == EACCES ? ", and let the server's user read the file" : "");
    return text->size < MAX_FILE_BYTES ||
           error_set(error, "%s is too large to be a PEM file; check %s", path, setting);
}

static bool read_chain(struct parts *parts, const char *path, struct error *error)
{
    if (!read_file(path, "tls_certificate", &parts->chain_text, error))
        return false;
    if (gnutls_x509_crt_list_import2(&parts->chain, &parts->chain_length, &parts->chain_text,
                                     GNUTLS_X509_FMT_PEM, 0) >= 0 &&
        parts->chain_length > 0)
        return true;
    parts->chain = NULL;
    parts->chain_length = 0;
    return error_set(error,
                     "%s holds no certificate in PEM form; tls_certificate should name a file "
                     "such as fullchain.pem",
                     path);
}

static bool read_key(struct parts *parts, const char *path, struct error *error)
{
    if (!read_file(path, "tls_key", &parts->key_text, error))
        return false;
    if (gnutls_x509_privkey_init(&parts->key) < 0)
        return error_no_memory(error);
    if (gnutls_x509_privkey_import(parts->key, &parts->key_text, GNUTLS_X509_FMT_PEM) >= 0)
        return true;
    if (memmem(parts->key_text.data, parts->key_text.size, "ENCRYPTED", strlen("ENCRYPTED")))
        return error_set(error, "the key in %s has a passphrase; remove it with openssl pkey",
                         path);
    return error_set(
        error,
        "%s holds no private key in PEM form; tls_key should name a file such as privkey.pem",
        path);
}

static void free_parts(struct parts *parts)
{
    for (unsigned i = 0; i < parts->chain_length; i++)
        gnutls_x509_crt_deinit(parts->chain[i]);
    gnutls_free(parts->chain);
    gnutls_x509_privkey_deinit(parts->key);
    free(parts->chain_text.data);
    if (parts->key_text.data)
        gnutls_memset(parts->key_text.data, 0, parts->key_text.size);
    free(parts->key_text.data);
}

static bool join(struct certificate *certificate, const struct parts *parts, const char *chain_path,
                 const char *key_path, struct error *error)
{
    if (gnutls_certificate_allocate_credentials(&certificate->credentials) < 0)
        return error_no_memory(error);
    const int result = gnutls_certificate_set_x509_key(certificate->credentials, parts->chain,
                                                       (int)parts->chain_length, parts->key);
    if (result == GNUTLS_E_CERTIFICATE_KEY_MISMATCH)
        return error_set(error,
                         "the key in %s is not that of the first certificate in %s; use the pair "
                         "that was issued together, with the server's own certificate first",
                         key_path, chain_path);
    certificate->expiry_unix_s = gnutls_x509_crt_get_expiration_time(parts->chain[0]);
    return result >= 0 || error_set(error, "cannot use %s with %s: %s", chain_path, key_path,
                                    gnutls_strerror(result));
}

/* None stops the start: plain HTTP still works, and a renewal may need the server to be up. */
static void log_doubts(gnutls_x509_crt_t leaf, const char *path, const char *host)
{
    if (gnutls_x509_crt_get_expiration_time(leaf) < clock_unix_s())
        log_warning("the certificate in %s has expired; renew it and send SIGHUP", path);
    if (gnutls_x509_crt_get_activation_time(leaf) > clock_unix_s())
        log_warning("the certificate in %s is not valid yet; check this machine's clock", path);
    if (*host && !gnutls_x509_crt_check_hostname(leaf, host))
        log_warning("the certificate in %s is not for %s, so viewers will refuse it", path, host);
    uint8_t id[MAX_KEY_ID_BYTES];
    size_t size = sizeof id;
    if (gnutls_x509_crt_get_subject_key_id(leaf, id, &size, NULL) < 0)
        log_warning("the certificate in %s has no Subject Key Identifier, so Firestorm will refuse "
                    "it; have one issued with that extension",
                    path);
}

static void destroy(struct certificate *certificate)
{
    if (certificate->credentials)
        gnutls_certificate_free_credentials(certificate->credentials);
    free(certificate);
}

struct certificate *certificate_load(const char *chain_path, const char *key_path, const char *host,
                                     struct error *error)
{
    struct certificate *certificate = calloc(1, sizeof *certificate);
    if (!certificate) {
        error_no_memory(error);
        return NULL;
    }
    certificate->users = 1;
    struct parts parts = {0};
    if (read_chain(&parts, chain_path, error) && read_key(&parts, key_path, error) &&
        join(certificate, &parts, chain_path, key_path, error)) {
        log_doubts(parts.chain[0], chain_path, host);
    } else {
        destroy(certificate);
        certificate = NULL;
    }
    free_parts(&parts);
    return certificate;
}

int64_t certificate_expiry_unix_s(const struct certificate *certificate)
{
    return certificate->expiry_unix_s;
}

bool certificate_present(struct certificate *certificate, struct MHD_Connection *connection)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    if (!info ||
        gnutls_credentials_set(info->tls_session, GNUTLS_CRD_CERTIFICATE, certificate->credentials))
        return false;
    certificate->users++;
    return true;
}

struct certificate *certificate_share(struct certificate *certificate)
{
    if (certificate)
        certificate->users++;
    return certificate;
}

void certificate_release(struct certificate *certificate)
{
    if (certificate && --certificate->users == 0)
        destroy(certificate);
}
