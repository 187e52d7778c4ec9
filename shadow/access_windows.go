package shadow

// Windows decides by access lists, which only an attempt can consult.

func canWrite(string) bool { return true }

func canChmod(string) bool { return true }
