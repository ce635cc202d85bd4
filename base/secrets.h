/*
 * Keeps secrets out of labels and messages. Each becomes "[hidden-N]", with the same N for the same
 * value, so that two sides can still be told apart. The caller frees what these return.
 */
#pragma once

/* A command as a shell would read it, such as the value of -cc. */
char *secrets_mask(const char *command);

/* Words that are already split, such as argv or KEY=VALUE pairs; blanks join them. Accepts NULL. */
char *secrets_mask_words(char *const *words);

/* A value that the caller knows to be a secret. */
char *secrets_hide(const char *secret);

/* Prose that may quote arguments: hides the values that those above have met so far. */
char *secrets_mask_message(const char *message);
