/* What the commands that read or write a file of content share. */
#include "cli/transfer.h"

#include <unistd.h>

#include "base/text.h"

enum { SHOWN_PATH_SIZE = 400 };

static void show_progress(double fraction, void *context)
{
    struct meter *meter = context;
    const int percent = (int)(fraction * 100);
    if (percent != meter->percent)
        fprintf(stderr, "\r%s %3d%%\033[K", meter->stage, percent);
    meter->percent = percent;
}

struct oar_progress meter_progress(struct meter *meter)
{
    return (struct oar_progress){isatty(STDERR_FILENO) ? show_progress : NULL, meter};
}

void meter_clear(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

struct grid *transfer_open_existing(const struct call *call, struct error *error)
{
    return command_find_world(call, error) ? command_open_grid(call, error) : NULL;
}

enum exit_status transfer_fail(const char *action, const char *path, struct error *error)
{
    char shown[SHOWN_PATH_SIZE];
    text_escape(shown, sizeof shown, path);
    meter_clear();
    error_prefix(error, "cannot %s %s", action, shown);
    return command_fail(error);
}

bool transfer_find_account(struct db *db, const struct account_name *name, struct account *account,
                           struct error *error)
{
    if (accounts_find_by_name(db, name, account, error))
        return true;
    return error->kind == ERROR_NOT_FOUND &&
           error_set(error, "there is no account %s %s; check the name, or run \"skerry user add\"",
                     name->first, name->last);
}

bool transfer_find_region(struct db *db, const char *name, struct region_record *region,
                          struct error *error)
{
    if (name ? regions_find_by_name(db, name, region, error)
             : regions_find_default(db, region, error))
        return true;
    char shown[SHOWN_PATH_SIZE];
    text_escape(shown, sizeof shown, name ? name : "");
    return error->kind == ERROR_NOT_FOUND &&
           error_set(error, "there is no region called %s; \"skerry region list\" shows them",
                     shown);
}
