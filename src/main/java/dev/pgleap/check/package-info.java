/**
 * The commands that vouch for a whole archive or give it offsets: {@code verify}, {@code repack}
 * and {@code index}.
 */
package dev.pgleap.check;
