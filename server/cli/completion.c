/* skerry completion: a shell's script, from the commands' own descriptions.
 *
 * Each shell gets the same table: a line for each command, with its words, a colon and its options.
 * A few lines of that shell's language look the typed words up in it. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"

/* Given the first two words and how many are complete, prints what may come next. */
#define LOOK_UP                                                                                    \
    "awk -F: -v one=\"$one\" -v two=\"$two\" -v count=\"$count\" -v word=\"$word\" '\n"            \
    "    { split($1, name, \" \") }\n"                                                             \
    "    count == 0 { print name[1] }\n"                                                           \
    "    count == 1 && name[1] == one && name[2] != \"\" { print name[2] }\n"                      \
    "    count > 0 && word ~ /^-/ && ($1 == one || (count > 1 && $1 == one \" \" two)) {\n"        \
    "        gsub(/ /, \"\\n\", $2); print $2\n"                                                   \
    "    }' | sort -u"

static const struct shell {
    const char *name, *before_table, *after_table;
} SHELLS[] = {
    {"bash",
     "_skerry() {\n"
     "  local one=${COMP_WORDS[1]} two=${COMP_WORDS[2]-} count=$((COMP_CWORD - 1))\n"
     "  local word=${COMP_WORDS[COMP_CWORD]}\n"
     "  mapfile -t COMPREPLY < <(compgen -W \"$(printf %s '",
     "' | " LOOK_UP ")\" -- \"$word\")\n"
     "}\n"
     "complete -o default -F _skerry skerry\n"},
    {"zsh",
     "#compdef skerry\n"
     "local one=$words[2] two=$words[3] count=$((CURRENT - 2)) word=$words[CURRENT]\n"
     "compadd -- $(printf %s '",
     "' | " LOOK_UP ") || _files\n"},
    {"fish",
     "function __skerry_next\n"
     "  set -l typed (commandline -opc)\n"
     "  set -l one \"$typed[2]\"\n"
     "  set -l two \"$typed[3]\"\n"
     "  set -l count (math (count $typed) - 1)\n"
     "  set -l word (commandline -ct)\n"
     "  printf %s '",
     "' | " LOOK_UP "\n"
     "end\n"
     "complete -c skerry -a '(__skerry_next)'\n"
     "complete -c skerry -n __fish_use_subcommand -f\n"},
};

static void print_table(const struct command_list *commands)
{
    for (size_t i = 0; i < commands->count; i++) {
        const struct command *command = commands->at[i];
        printf("%s:", command->name);
        for (size_t j = 0; j < command_option_count(command); j++)
            printf("--%s ", command->options[j].name);
        for (size_t j = 0; j < COMMAND_COMMON_OPTION_COUNT; j++)
            printf("--%s%c", COMMAND_COMMON_OPTIONS[j].name,
                   j + 1 < COMMAND_COMMON_OPTION_COUNT ? ' ' : '\n');
    }
}

static enum exit_status run(const struct call *call)
{
    for (size_t i = 0; i < sizeof SHELLS / sizeof SHELLS[0]; i++) {
        if (strcmp(call->operands[0], SHELLS[i].name) == 0) {
            fputs(SHELLS[i].before_table, stdout);
            print_table(&call->every);
            fputs(SHELLS[i].after_table, stdout);
            return EXIT_OK;
        }
    }
    return command_wrong_call(call, "name bash, zsh or fish");
}

const struct command completion_command = {
    .name = "completion",
    .summary = "Print a shell's completion script",
    .operands = {"bash|zsh|fish"},
    .run = run,
};
