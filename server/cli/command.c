/* The one parser of command lines, and the help that follows from the commands' descriptions. */
#include "cli/command.h"

#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/config_file.h"
#include "grid/grid.h"

enum {
    /* What getopt_long returns. A command's own options follow, in their order. */
    GOT_OPERAND = 1,
    GOT_HELP = 'h',
    GOT_DATA = 256,
    GOT_DATABASE,
    GOT_CONFIG,
    GOT_FIRST_OWN_OPTION,
    HELP_COLUMN = 26,
};

static const char DEFAULT_DATA_FOLDER[] = "./data";

enum { COMMON_DATA, COMMON_DATABASE, COMMON_CONFIG, COMMON_HELP };

const struct command_option COMMAND_COMMON_OPTIONS[] = {
    [COMMON_DATA] = {"data", "DIR", "the world's folder (default: ./data)"},
    [COMMON_DATABASE] = {"database", "URL",
                         "keep the world in PostgreSQL instead: postgresql://..."},
    [COMMON_CONFIG] = {"config", "FILE",
                       "settings, which options override (default: DIR/" CONFIG_FILE_NAME ")"},
    [COMMON_HELP] = {"help", NULL, "show this help"},
};

enum exit_status command_fail(const struct error *error)
{
    fflush(stdout);
    fprintf(stderr, "skerry: %s\n", error->text);
    return EXIT_FAILED;
}

enum exit_status command_wrong_call(const struct call *call, const char *format, ...)
{
    char text[ERROR_TEXT_SIZE], escaped[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_escape(escaped, sizeof escaped, text);
    fprintf(stderr, "skerry: %s; see skerry %s%s--help\n", escaped,
            call->command ? call->command->name : "", call->command ? " " : "");
    return EXIT_WRONG_CALL;
}

struct grid *command_open_grid(const struct call *call, struct error *error)
{
    return call->database_url ? grid_open_postgres(call->database_url, error)
                              : grid_open(call->data_folder, error);
}

bool command_find_world(const struct call *call, struct error *error)
{
    if (!call->database_url)
        return access(call->data_folder, F_OK) == 0 ||
               error_set_kind(error, ERROR_NOT_FOUND,
                              "there is no data folder %s; pass another --data", call->data_folder);
    bool is_empty;
    return db_postgres_is_empty(call->database_url, &is_empty, error) &&
           (!is_empty || error_set_kind(error, ERROR_NOT_FOUND,
                                        "that database holds no world; pass another --database"));
}

size_t command_option_count(const struct command *command)
{
    size_t count = 0;
    while (count < COMMAND_MAX_OPTIONS && command->options[count].name)
        count++;
    return count;
}

size_t command_operand_count(const struct command *command)
{
    size_t count = 0;
    while (count < COMMAND_MAX_OPERANDS && command->operands[count])
        count++;
    return count;
}

static void print_option(const struct command_option *option)
{
    const int width =
        printf("  --%s %s", option->name, option->value_name ? option->value_name : "");
    printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", option->help);
}

static void print_command_help(const struct command *command)
{
    printf("Usage: skerry %s [OPTIONS]", command->name);
    for (size_t i = 0; i < command_operand_count(command); i++)
        printf(" %s", command->operands[i]);
    printf("\n\n%s\n\nOptions:\n", command->summary);
    for (size_t i = 0; i < command_option_count(command); i++)
        print_option(&command->options[i]);
    for (size_t i = 0; i < COMMAND_COMMON_OPTION_COUNT; i++)
        print_option(&COMMAND_COMMON_OPTIONS[i]);
}

static void print_overview(FILE *out, const struct command *const *commands, size_t count)
{
    fputs("Usage: skerry COMMAND [OPTIONS]\n\n"
          "Skerry is a virtual-world server for Second Life viewers such as Firestorm.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "  %-18s%s\n", commands[i]->name, commands[i]->summary);
    fputs(
        "\nskerry COMMAND --help lists a command's options; skerry --version shows the version.\n",
        out);
}

static struct option describe_for_getopt(const struct command_option *option, int result)
{
    return (struct option){option->name, option->value_name ? required_argument : no_argument, NULL,
                           result};
}

/* Values and surplus operands are not quoted back: one might be a password. */
static enum exit_status refuse_option(const struct call *call, int result, const char *argument)
{
    const int length = (int)strcspn(argument, "=");
    if (result == ':')
        return command_wrong_call(call, "%s needs a value", argument);
    if (optopt >= GOT_DATA)
        return command_wrong_call(call, "%.*s takes no value", length, argument);
    if (optopt && optopt != GOT_HELP)
        return command_wrong_call(call, "there is no option -%c", optopt);
    return command_wrong_call(call, "there is no option %.*s", length, argument);
}

/* Only a file that is not there is passed over: one that cannot be read may name another world. */
static bool read_folders_settings(struct serve_options *settings, const char *folder,
                                  struct error *error)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/" CONFIG_FILE_NAME, folder);
    if (lstat(path, &status) != 0)
        return true;
    return config_file_read(settings, path, error) &&
           (!settings->data_folder[0] ||
            error_set(error, "%s is in a data folder, so it cannot name one; remove its data key",
                      path));
}

/* `call` has only what the command line gave. */
static enum exit_status find_place_and_run(struct call call, const char *config_path)
{
    struct error error;
    if (call.data_folder && !*call.data_folder)
        return command_wrong_call(&call, "--data needs a value");
    if (call.data_folder && db_is_postgres_url(call.data_folder))
        return command_wrong_call(&call, "--data takes a folder; pass a URL as --database");
    if (call.database_url && !db_check_postgres_url(call.database_url, &error))
        return command_wrong_call(&call, "--database: %s", error.text);
    if (config_path && (!*config_path || db_is_postgres_url(config_path)))
        return command_wrong_call(&call, "--config needs a file");

    struct serve_options settings = serve_options_defaults();
    if (config_path && !config_file_read(&settings, config_path, &error))
        return command_fail(&error);
    if (!call.data_folder)
        call.data_folder = settings.data_folder[0] ? settings.data_folder : DEFAULT_DATA_FOLDER;
    if (!config_path && !read_folders_settings(&settings, call.data_folder, &error))
        return command_fail(&error);
    if (!call.database_url && settings.database_url[0])
        call.database_url = settings.database_url;
    call.settings = &settings;
    return call.command->run(&call);
}

/* `arguments[0]` is the command's last word. */
static enum exit_status parse_and_run(struct call call, int count, char **arguments)
{
    const struct command *command = call.command;
    struct option options[COMMAND_MAX_OPTIONS + COMMAND_COMMON_OPTION_COUNT + 1] = {
        describe_for_getopt(&COMMAND_COMMON_OPTIONS[COMMON_DATA], GOT_DATA),
        describe_for_getopt(&COMMAND_COMMON_OPTIONS[COMMON_DATABASE], GOT_DATABASE),
        describe_for_getopt(&COMMAND_COMMON_OPTIONS[COMMON_CONFIG], GOT_CONFIG),
        describe_for_getopt(&COMMAND_COMMON_OPTIONS[COMMON_HELP], GOT_HELP)};
    for (size_t i = 0; i < command_option_count(command); i++)
        options[i + COMMAND_COMMON_OPTION_COUNT] =
            describe_for_getopt(&command->options[i], GOT_FIRST_OWN_OPTION + (int)i);

    const char *config_path = NULL;
    size_t given = 0;
    /* The leading - has operands returned in place, even under POSIXLY_CORRECT. */
    for (int result; (result = getopt_long(count, arguments, "-:h", options, NULL)) != -1;) {
        if (result == GOT_HELP) {
            print_command_help(command);
            return EXIT_OK;
        }
        const char *value = optarg ? optarg : "";
        if (result == GOT_DATA)
            call.data_folder = value;
        else if (result == GOT_DATABASE)
            call.database_url = value;
        else if (result == GOT_CONFIG)
            config_path = value;
        else if (result >= GOT_FIRST_OWN_OPTION)
            call.options[result - GOT_FIRST_OWN_OPTION] = value;
        else if (result != GOT_OPERAND)
            return refuse_option(&call, result, arguments[optind - 1]);
        else if (given++ < COMMAND_MAX_OPERANDS)
            call.operands[given - 1] = value;
    }
    for (; optind < count; optind++) { /* those after -- */
        if (given++ < COMMAND_MAX_OPERANDS)
            call.operands[given - 1] = arguments[optind];
    }

    const size_t wanted = command_operand_count(command);
    if (given < wanted)
        return command_wrong_call(&call, "%s needs %s", command->name, command->operands[given]);
    if (given > wanted)
        return command_wrong_call(&call, "too many arguments (put quotes around one with a space)");
    return find_place_and_run(call, config_path);
}

/* How many of the arguments agree with the command's name; `is_whole` if that is all of it. */
static int match_words(const char *name, int count, char **arguments, bool *is_whole)
{
    int matched = 0;
    for (; *name && matched < count; matched++) {
        const size_t length = strcspn(name, " ");
        if (strncmp(name, arguments[matched], length) != 0 || arguments[matched][length])
            break;
        name += length + (name[length] == ' ');
    }
    *is_whole = !*name;
    return matched;
}

static bool asks_for_help(const char *argument)
{
    return !strcmp(argument, "--help") || !strcmp(argument, "-h") || !strcmp(argument, "help");
}

enum exit_status command_dispatch(const struct command *const *commands, size_t command_count,
                                  int argument_count, char **arguments)
{
    int known_words = 0;
    for (size_t i = 0; i < command_count; i++) {
        bool is_whole;
        const int words =
            match_words(commands[i]->name, argument_count - 1, arguments + 1, &is_whole);
        if (is_whole)
            return parse_and_run(
                (struct call){.command = commands[i], .every = {commands, command_count}},
                argument_count - words, arguments + words);
        known_words = words > known_words ? words : known_words;
    }

    if (1 + known_words >= argument_count) {
        print_overview(stderr, commands, command_count);
        return EXIT_WRONG_CALL;
    }
    const char *next = arguments[1 + known_words];
    if (asks_for_help(next)) {
        print_overview(stdout, commands, command_count);
        return EXIT_OK;
    }
    if (strcmp(next, "--version") == 0) {
        puts("skerry " SKERRY_VERSION);
        return EXIT_OK;
    }
    const struct call no_call = {0};
    if (*next == '-')
        return command_wrong_call(&no_call, "name a command before any option");
    return command_wrong_call(&no_call, "there is no command \"%s%s%s\"",
                              known_words ? arguments[1] : "", known_words ? " " : "", next);
}
