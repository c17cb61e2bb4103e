<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-backtrail">
    <comment>Backtrail bundle</comment>
    <icon name="backtrail"/>
    <glob pattern="*.backtrail"/>
    <magic>
      <match type="string" offset="0" value="backtrail bundle "/>
    </magic>
  </mime-type>
</mime-info>
