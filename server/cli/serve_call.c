#include "cli/serve_call.h"

#include "base/text.h"

enum { KEY_SIZE = 64 };

enum exit_status serve_call_read(const struct call *call, struct serve_options *options)
{
    struct error error;
    *options = *call->settings;
    for (size_t i = 0; i < command_option_count(call->command); i++) {
        const char *name = call->command->options[i].name;
        char key[KEY_SIZE];
        text_copy(key, sizeof key, name);
        for (char *dash; (dash = strchr(key, '-'));)
            *dash = '_';
        if (call->options[i] && !serve_options_set(options, key, call->options[i], &error))
            return command_wrong_call(call, "--%s: %s", name, error.text);
    }
    return serve_options_complete(options, &error) ? EXIT_OK : command_fail(&error);
}
