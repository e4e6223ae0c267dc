/** Works out a plain dump's entries and their dependencies from its statements. */
package dev.pgleap.format.plain.entries;
