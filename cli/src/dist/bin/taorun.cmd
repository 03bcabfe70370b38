@echo off
rem Starts taorun. JAVA_HOME picks the Java; TAORUN_JAVA_OPTS adds options for it.
setlocal
set "taorun_java=java"
if defined JAVA_HOME set "taorun_java=%JAVA_HOME%\bin\java"
"%taorun_java%" -XX:+UseSerialGC -XX:-UsePerfData %TAORUN_JAVA_OPTS% -cp "%~dp0..\lib\*" dev.taorun.cli.Main %*
exit /b %ERRORLEVEL%
