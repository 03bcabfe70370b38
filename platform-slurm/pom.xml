<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.taorun</groupId>
    <artifactId>taorun-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>taorun-platform-slurm</artifactId>
  <description>Runs jobs on a Slurm cluster, over ssh or on a login node.</description>

  <dependencies>
    <dependency>
      <groupId>dev.taorun</groupId>
      <artifactId>taorun-core</artifactId>
    </dependency>
  </dependencies>
</project>
