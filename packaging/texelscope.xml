<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-texel">
    <comment>Texelscope script</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.texel"/>
  </mime-type>
</mime-info>
