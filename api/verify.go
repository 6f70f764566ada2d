package api

func (s *Server) routeVerify(routeFunc) {}
