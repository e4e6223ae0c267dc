/**
 * Where the files of an archive lie. One file is a {@link dev.pgleap.io.ByteSource}, and a folder
 * of them is a {@link dev.pgleap.store.Store}.
 */
package dev.pgleap.store;
