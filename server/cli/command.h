/* What the subcommands share: how one is described, its parsed call, and how it reports failure.
 *
 * A subcommand is a `struct command` in a file of its own, declared below and listed in main.c. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum exit_status { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_WRONG_CALL = 2 };

enum { COMMAND_MAX_OPTIONS = 12, COMMAND_MAX_OPERANDS = 2, COMMAND_COMMON_OPTION_COUNT = 4 };

struct command_option {
    const char *name;       /* without the dashes */
    const char *value_name; /* such as "HOST:PORT"; NULL if it takes no value */
    const char *help;
};

struct call;
struct grid;
struct serve_options;

/* Both lists end at their first empty entry. Every command also takes the common options. */
struct command {
    const char *name; /* one or two words */
    const char *summary;
    const char *operands[COMMAND_MAX_OPERANDS]; /* as help shows them; all are required */
    struct command_option options[COMMAND_MAX_OPTIONS];
    enum exit_status (*run)(const struct call *call);
};

struct command_list {
    const struct command *const *at;
    size_t count;
};

struct call {
    const struct command *command;
    struct command_list every;
    const char *data_folder;
    const char *database_url; /* NULL for the folder's own; never to be shown */
    const struct serve_options
        *settings; /* the defaults, with the configuration file's over them */
    const char *operands[COMMAND_MAX_OPERANDS];
    /* By index in the command's list: NULL if absent, "" if present and it takes no value. */
    const char *options[COMMAND_MAX_OPTIONS];
};

extern const struct command_option COMMAND_COMMON_OPTIONS[COMMAND_COMMON_OPTION_COUNT];

extern const struct command serve_command;
extern const struct command doctor_command;
extern const struct command manual_command;
extern const struct command completion_command;
extern const struct command backup_command;
extern const struct command restore_command;
extern const struct command check_command;
extern const struct command migrate_command;
extern const struct command region_add_command;
extern const struct command region_import_command;
extern const struct command region_list_command;
extern const struct command region_remove_command;
extern const struct command import_command;
extern const struct command export_command;
extern const struct command terrain_import_command;
extern const struct command terrain_export_command;
extern const struct command inventory_import_command;
extern const struct command inventory_export_command;
extern const struct command user_add_command;
extern const struct command user_import_command;
extern const struct command user_list_command;
extern const struct command user_passwd_command;
extern const struct command user_disable_command;
extern const struct command user_enable_command;
extern const struct command user_quota_command;
extern const struct command user_rating_command;
extern const struct command event_add_command;
extern const struct command event_list_command;
extern const struct command event_remove_command;
extern const struct command money_grant_command;
extern const struct command money_show_command;
extern const struct command audit_command;
extern const struct command reports_command;

/* Finds the command that `arguments` name, parses the rest and runs it. */
enum exit_status command_dispatch(const struct command *const *commands, size_t command_count,
                                  int argument_count, char **arguments);

size_t command_option_count(const struct command *command);
size_t command_operand_count(const struct command *command);

/* Opens the world that the call names, creating it if there is none. */
struct grid *command_open_grid(const struct call *call, struct error *error);

/* Fails with ERROR_NOT_FOUND if that would create one. */
bool command_find_world(const struct call *call, struct error *error);

/* Prints "skerry: " and the error on standard error. Returns EXIT_FAILED. */
enum exit_status command_fail(const struct error *error);

/* Likewise, and points to the command's --help. Returns EXIT_WRONG_CALL. */
enum exit_status command_wrong_call(const struct call *call, const char *format, ...)
    PRINTF_LIKE(2);
