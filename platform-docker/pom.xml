<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.taorun</groupId>
    <artifactId>taorun-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>taorun-platform-docker</artifactId>
  <description>Runs ranks as containers of one Docker daemon.</description>

  <dependencies>
    <dependency>
      <groupId>dev.taorun</groupId>
      <artifactId>taorun-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
    </dependency>
  </dependencies>
</project>
