/* The skerry program: its list of commands. */
#include <signal.h>

#include "cli/command.h"

static const struct command *const COMMANDS[] = {
    &serve_command,
    &doctor_command,
    &user_add_command,
    &user_import_command,
    &user_list_command,
    &user_passwd_command,
    &user_disable_command,
    &user_enable_command,
    &user_quota_command,
    &user_rating_command,
    &region_add_command,
    &region_import_command,
    &region_list_command,
    &region_remove_command,
    &import_command,
    &export_command,
    &terrain_import_command,
    &terrain_export_command,
    &inventory_import_command,
    &inventory_export_command,
    &backup_command,
    &restore_command,
    &check_command,
    &migrate_command,
    &event_add_command,
    &event_list_command,
    &event_remove_command,
    &money_grant_command,
    &money_show_command,
    &audit_command,
    &reports_command,
    &manual_command,
    &completion_command,
};

int main(int argument_count, char **arguments)
{
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then reported as a full disk */
    return (int)command_dispatch(COMMANDS, sizeof COMMANDS / sizeof COMMANDS[0], argument_count,
                                 arguments);
}
