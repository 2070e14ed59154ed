/* The library stays loaded until the process ends. */
#include "db/libpq.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>

#define LIBPQ_SYMBOL(name) {"PQ" #name, offsetof(struct libpq, name)},

static const struct symbol {
    const char *name;
    size_t offset;
} SYMBOLS[] = {LIBPQ_FUNCTIONS(LIBPQ_SYMBOL)};

struct libpq libpq;
static bool is_loaded;

static void load(void)
{
    void *library = dlopen("libpq.so.5", RTLD_NOW);
    is_loaded = library != NULL;
    for (size_t i = 0; is_loaded && i < sizeof SYMBOLS / sizeof SYMBOLS[0]; i++) {
        void *function = dlsym(library, SYMBOLS[i].name);
        memcpy((char *)&libpq + SYMBOLS[i].offset, (const void *)&function, sizeof function);
        is_loaded = function != NULL;
    }
}

bool libpq_load(struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded || error_set(error, "cannot load PostgreSQL's client library, libpq.so.5; "
                                         "install it (on Debian, libpq5)");
}
