@echo off
rem Runs pixi in this checkout, first installing a pinned one if the machine has none.
setlocal
set "pinned=0.69.0"
set "folder=%LOCALAPPDATA%\tensorflow-directml\pixi-%pinned%"
set "program=%folder%\bin\pixi.exe"
for %%p in (pixi.exe) do if not "%%~$PATH:p"=="" set "program=%%~$PATH:p"

if not exist "%program%" (
  echo Installing pixi %pinned% into "%folder%" 1>&2
  setlocal
  set "PIXI_VERSION=v%pinned%"
  set "PIXI_HOME=%folder%"
  set "PIXI_NO_PATH_UPDATE=1"
  powershell -NoProfile -Command "Invoke-RestMethod https://pixi.sh/install.ps1 | Invoke-Expression" 1>&2
  endlocal
)

rem A call from outside the checkout must still use this manifest.
set "PIXI_PROJECT_MANIFEST=%~dp0pixi.toml"
"%program%" %*
exit /b %errorlevel%
