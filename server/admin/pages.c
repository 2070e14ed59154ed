/* Nothing is filled into a page here: scripts fetch what varies, and add it as text. */
#include "admin/pages.h"

#include <string.h>

#include "login/login.h"

#define FILES_PATH "/web/"

/* Trusted types make the browser refuse any assignment of a string as markup. */
static const char POLICY[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

static const struct page {
    const char *path, *file_name;
} PAGES[] = {
    {"/", "home.html"},
    {LOGIN_SPLASH_PATH, "splash.html"},
    {LOGIN_SIGN_UP_PATH, "sign_up.html"},
    {LOGIN_PASSWORD_PATH, "password.html"},
    {"/admin", "admin.html"},
};

void pages_guard(struct http_request *request)
{
    http_add_header(request, "Content-Security-Policy", POLICY);
    http_add_header(request, "Cross-Origin-Resource-Policy", "same-origin");
    http_add_header(request, "Referrer-Policy", "same-origin");
    http_add_header(request, "Cache-Control", "no-store");
}

static const char *type_of(const char *name)
{
    static const struct {
        const char *ending, *type;
    } TYPES[] = {{".html", "text/html; charset=utf-8"},
                 {".css", "text/css; charset=utf-8"},
                 {".js", "text/javascript; charset=utf-8"},
                 {".svg", "image/svg+xml"}};
    for (size_t i = 0; i < sizeof TYPES / sizeof TYPES[0]; i++) {
        if (strcmp(strrchr(name, '.'), TYPES[i].ending) == 0)
            return TYPES[i].type;
    }
    return HTTP_TYPE_TEXT;
}

static void keep(void *content)
{
    (void)content;
}

static void serve(struct http_request *request, const char *name)
{
    const struct web_file *file = WEB_FILES;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    pages_guard(request);
    if (file->name)
        http_reply_range(request, type_of(name),
                         &(struct http_part){file->content, 0, file->content.size, keep, NULL});
    else
        http_reply_text(request, HTTP_NOT_FOUND, "there is no such file");
}

static void handle_page(struct http_request *request, void *file_name)
{
    serve(request, file_name);
}

static void handle_file(struct http_request *request, void *context)
{
    (void)context;
    serve(request, http_request_path(request) + strlen(FILES_PATH));
}

bool pages_add_routes(struct http_server *http, struct error *error)
{
    for (size_t i = 0; i < sizeof PAGES / sizeof PAGES[0]; i++) {
        const struct http_route route = {PAGES[i].path, HTTP_GET, .handle = handle_page,
                                         .context = (void *)PAGES[i].file_name};
        if (!http_server_add_route(http, &route, error))
            return false;
    }
    const struct http_route files = {FILES_PATH "*", HTTP_GET, .handle = handle_file};
    return http_server_add_route(http, &files, error);
}
