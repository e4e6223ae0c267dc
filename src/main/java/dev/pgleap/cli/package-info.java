/**
 * The command line: options, messages, the progress bar, signals and exit codes. It reads and
 * restores only through the public library. Start at {@link dev.pgleap.cli.Main}.
 */
package dev.pgleap.cli;
