package dev.taorun.model;

import java.util.Optional;

/**
 * A folder or file that a job produces.
 *
 * @param path where the job writes it. It is a folder if it ends with a slash or has no extension
 * @param uri where it is stored. If empty, it is stored under its base name in the job's folder of
 *     the results root
 */
public record Output(String path, Optional<String> uri) {}
