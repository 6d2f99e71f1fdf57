/* presets.c - `presets`: list them, or print one to copy. */
#include "commands/commands.h"

#include "display/grid.h"

static void view_presets(struct page *page, json_object *reply)
{
    AUTO_GRID struct grid grid = {0};
    for (EACH_ITEM(preset, field(reply, "presets"))) {
        grid_text(&grid, "preset", text_of(preset, "name"));
        grid_list(&grid, "also", field(preset, "aliases"), SIZE_MAX);
        grid_text(&grid, "for", field_text(preset, "description"));
        grid_text(&grid, "primary", field_text(preset, "primary"));
        grid_end_row(&grid);
    }
    grid_print(&grid, page);
    page_gap(page);
    for (EACH_ITEM(preset, field(reply, "presets")))
        if (field(preset, "error"))
            page_prose(page, STYLE_BAD, "%s cannot be used: %s", text_of(preset, "name"),
                       text_of(preset, "error"));
    page_prose(page, STYLE_FAINT, "Your own go into %s.", text_of(reply, "directory"));
}

static int presets(struct client *client, struct error *err)
{
    const char *name = operand(&client->arguments, 0);
    AUTO_TEXT struct text path = path_of("/v1/presets", name);
    if (!name)
        return client_show(client, api_get(&client->api, path.data, err), view_presets);
    AUTO_JSON json_object *preset = api_get(&client->api, path.data, err);
    if (!preset)
        return -1;
    if (client_prints_json(client))
        return EXIT_OK;
    if (field(preset, "error"))
        return error_set(err, ERROR_INVALID, "%s", text_of(preset, "error"));
    /* Not through a page, which would change it. YAML allows no control characters. */
    fputs(text_of(preset, "text"), stdout);
    return EXIT_OK;
}

const struct command presets_command = {
    .name = "presets",
    .operands = "[PRESET]",
    .summary = "List the presets, which know the output of common codes, or print one",
    .examples = "campaignctl presets\n"
                "campaignctl presets lammps > my-lammps.yaml\n",
    .run = presets,
};
