/* Temporary copies of a commit or of the work tree, of which the user's repository knows nothing.
 */
#pragma once

#include "base/notes.h"
#include "runner/build/git.h"

/*
 * Fills a new, absolute folder with a commit and its submodules. A NULL commit stands for the work
 * tree: its tracked files, and the untracked ones that are neither ignored nor built. The folder
 * is a repository of its own, in which a build can ask git for the version.
 */
bool checkout_make(const struct repository *repository, const char *commit, const char *folder,
                   struct notes *notes, struct error *err);

/* Copies one file or link of the work tree, with its time, and makes the folders above it. */
bool checkout_copy(const char *from, const char *to, struct error *err);

/* Whether a compiler or an archiver made the file. */
bool file_is_built(const char *path);
/* Whether CMake or Meson made the folder. It has paths into the user's tree, which a build follows.
 */
bool folder_is_built(const char *path);
