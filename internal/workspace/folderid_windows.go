package workspace

import (
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

func identify(folder string) folderID {
	f, err := os.Open(folder)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(f.Fd()), &info) != nil || info.CreationTime == (windows.Filetime{}) {
		return ""
	}
	return folderID(fmt.Sprintf("%x-%x.%x-%x", info.VolumeSerialNumber, info.FileIndexHigh, info.FileIndexLow, info.CreationTime.Nanoseconds()))
}
