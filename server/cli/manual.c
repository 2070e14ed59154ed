/* skerry manual: the man page, from the commands' own descriptions. */
#include <stdio.h>

#include "cli/command.h"

static const char OPENING[] =
    ".TH SKERRY 1 \"\" \"Skerry " SKERRY_VERSION "\"\n"
    ".SH NAME\n"
    "skerry \\- virtual-world server for Second Life viewers\n"
    ".SH SYNOPSIS\n"
    ".B skerry\n.I command\n.RI [ options ]\n.RI [ operands ]\n.br\n"
    ".B skerry \\-\\-version\n"
    ".SH DESCRIPTION\n"
    "Skerry runs a virtual world that unmodified viewers, such as Firestorm, log in to.\n"
    "A world is one data folder, or one PostgreSQL database.\n"
    "It imports the regions and inventories of OpenSimulator.\n"
    ".SH OPTIONS\n"
    "Every command takes these.\n";

static const char CLOSING[] =
    ".SH EXIT STATUS\n"
    "0 for success, 1 for a failure and 2 for a wrong call.\n"
    ".SH FILES\n"
    ".TP\n.IB DIR /skerry.db\nThe world.\nCopy it only with\n.BR \"skerry backup\" .\n"
    ".TP\n.IB DIR /skerry.ini\nThe settings, unless\n.B \\-\\-config\nnames another file.\n"
    ".SH EXAMPLES\n"
    ".EX\n"
    "skerry user add \"Ann Tester\" \\-\\-password\\-stdin \\-\\-admin\n"
    "skerry import island.oar\n"
    "skerry serve \\-\\-listen 0.0.0.0:9000 \\-\\-public\\-host grid.example.org\n"
    ".EE\n"
    ".SH SEE ALSO\n"
    "The manual, which is installed in\n.IR share/doc/skerry .\n";

/* No text here starts with a dot. */
static void print_text(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            putchar('\\');
        if (*text == '"')
            fputs("\\(dq", stdout);
        else
            putchar(*text);
    }
    fputs(after, stdout);
}

static void print_option(const struct command_option *option)
{
    print_text(".TP\n\\fB\\-\\-", option->name, "\\fR");
    if (option->value_name)
        print_text(" \\fI", option->value_name, "\\fR");
    print_text("\n", option->help, "\n");
}

static void print_command(const struct command *command)
{
    print_text(".TP\n\\fBskerry ", command->name, "\\fR");
    for (size_t i = 0; i < command_operand_count(command); i++)
        print_text(" \\fI", command->operands[i], "\\fR");
    print_text("\n", command->summary, ".\n");
    if (command_option_count(command) == 0)
        return;
    puts(".RS");
    for (size_t i = 0; i < command_option_count(command); i++)
        print_option(&command->options[i]);
    puts(".RE");
}

static enum exit_status run(const struct call *call)
{
    fputs(OPENING, stdout);
    for (size_t i = 0; i < COMMAND_COMMON_OPTION_COUNT; i++)
        print_option(&COMMAND_COMMON_OPTIONS[i]);
    puts(".SH COMMANDS");
    for (size_t i = 0; i < call->every.count; i++)
        print_command(call->every.at[i]);
    fputs(CLOSING, stdout);
    return EXIT_OK;
}

const struct command manual_command = {
    .name = "manual",
    .summary = "Print the man page",
    .run = run,
};
